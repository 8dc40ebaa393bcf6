import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/editor.css";
import "./styles/result.css";
import "./styles/timeline.css";
import { render } from "preact";
import { start } from "./state/start.ts";
import { App } from "./ui/App.tsx";
import { keepFocus } from "./ui/focus.ts";
import { listenToPage } from "./ui/page-events.ts";

await start();
const root = document.getElementById("app")!;
render(<App />, root);
keepFocus(root);
listenToPage();
