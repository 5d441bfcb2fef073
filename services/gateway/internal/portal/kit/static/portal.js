import "./forms.js";
import "./keys.js";
import "./live.js";
import "./editor.js";

// A page that is slow to come shows a bar at its top.
addEventListener("beforeunload", (event) => event.defaultPrevented || document.body.classList.add("loading"));
addEventListener("pageshow", () => document.body.classList.remove("loading"));
