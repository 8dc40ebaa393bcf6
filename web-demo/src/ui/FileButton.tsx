import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { notifyError } from "../state/notice.ts";
import { Icon } from "./Icon.tsx";

interface Props {
  accept: string;
  class?: string;
  onPick: (file: File) => Promise<void>;
  children: ComponentChildren;
}

export function FileButton({ accept, class: className, onPick, children }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = async () => {
    const input = picker.current!;
    if (input.files?.length) await onPick(input.files[0]).catch(notifyError);
    // Or picking the same file again would be no change.
    input.value = "";
  };
  return (
    <>
      <button class={className} onClick={() => picker.current!.click()}>
        <Icon name="upload" />
        {children}
      </button>
      <input ref={picker} type="file" hidden accept={accept} onChange={onChange} />
    </>
  );
}
