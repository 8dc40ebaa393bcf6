import { withStorage } from "../storage.ts";

const KEY = "scd2-playground-theme";
const root = document.documentElement;

withStorage(() => (root.dataset.theme = localStorage.getItem(KEY) ?? "system"));

export function toggleTheme(): void {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = root.dataset.theme === "dark" || (root.dataset.theme !== "light" && systemIsDark);
  const theme = isDark ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage(() => localStorage.setItem(KEY, theme));
}
