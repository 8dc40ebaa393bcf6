interface Props {
  label: string;
  value?: string;
  placeholder?: string;
  onInput: (value: string) => void;
}

export function Field({ label, value = "", placeholder, onInput }: Props) {
  return (
    <label class="field code">
      <span>{label}</span>
      <input
        value={value}
        placeholder={placeholder}
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}
