const PATHS = {
  grid: "M2.5 2.5h4.5v4.5h-4.5zM9 2.5h4.5v4.5h-4.5zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5h-4.5z",
  import: "M2 8h8M7 5l3 3-3 3M9 2.5h4.5v11h-4.5",
  file: "M3.5 2h5.5l3.5 3.5v8.5h-9zM9 2v3.5h3.5",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
  home: "M2 8l6-5.5 6 5.5M4 6.5v7h8v-7",
  rewind: "M8 4l-5.5 4 5.5 4zM13.5 4l-5.5 4 5.5 4z",
  undo: "M5.5 3l-3 3 3 3M2.5 6h7a3.5 3.5 0 0 1 0 7h-2.5",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7h2.5",
  folder: "M2 3.5h4l1.5 2h6.5v7.5h-12z",
  more: "M3 8h.5M7.75 8h.5M12.5 8h.5",
  theme: "M8 2.3a5.7 5.7 0 1 0 5.7 6.2 4.3 4.3 0 0 1-5.7-6.2z",
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  download: "M8 2v8M5 7l3 3 3-3M2.5 13.5h11",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 13.5h11",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  left: "M10 3.5l-4.5 4.5 4.5 4.5",
  right: "M6 3.5l4.5 4.5-4.5 4.5",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
