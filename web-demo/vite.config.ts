import { defineConfig, type Plugin } from "vite";
import { galleryScenarios, toExample } from "./gallery/scenarios.ts";
import { notices } from "./notices.ts";

const gallery: Plugin = {
  name: "gallery",
  resolveId: (id) => (id === "virtual:gallery" ? `\0${id}` : undefined),
  load: (id) =>
    id === "\0virtual:gallery"
      ? `export default ${JSON.stringify(galleryScenarios().map(toExample))};`
      : undefined,
};

export default defineConfig({
  // Relative addresses let the build be served from any folder.
  base: "./",
  plugins: [gallery, notices],
  worker: { format: "es" },
  build: {
    target: "es2023",
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
});
