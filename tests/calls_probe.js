// Uses a page of calls as a reader would, for test_calls_report.py, and returns what it shows at each step.
function use(frame) {
  const view = frame.contentWindow, page = view.document, found = {};
  const one = selector => page.querySelector(selector), all = selector => [...page.querySelectorAll(selector)];
  const ids = () => all("#calls td.id b").map(cell => cell.textContent);
  const overflow = () => page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const press = selector => one(selector).dispatchEvent(new view.MouseEvent("click", { bubbles: true }));
  const type = (name, value) => {
    const field = one(`#filters [name=${name}]`);
    field.value = value;
    field.dispatchEvent(new view.Event("input", { bubbles: true }));
  };
  const step = (name, action) => {
    press("#clear");
    action();
    found[name] = ids();
  };

  found.opened = ids();
  found.overflow = overflow();
  found.cells = all("#calls tbody tr:first-child td").map(cell => cell.innerText.split(/\s+/).join(" ").trim());
  found.names = all("#calls td.id .soft").map(cell => cell.textContent);
  found.styled = view.getComputedStyle(one("#calls")).display;

  // The download is caught on its way to the disk.
  view.Blob = function (lines) { found.download = lines.join(""); };
  view.URL.createObjectURL = () => "#";
  view.HTMLAnchorElement.prototype.click = () => {};
  step("hostile", () => { type("location", "none"); press("#download"); });

  step("next", () => press("#next"));
  step("past the end", () => [1, 2, 3].forEach(() => press("#next")));
  step("words", () => type("search", " KINASE  go:0005634 "));
  step("donor", () => type("search", "q99"));
  step("markup", () => type("search", "</script>"));
  step("nothing", () => type("search", ".*"));
  step("two filters", () => { type("location", "1"); type("band", "0.9,Infinity"); });
  step("missed", () => type("only", "missed"));
  step("shape", () => { type("search", "forgotten"); press("use.at-nucleus"); });
  found.pressed = all("[aria-pressed=true]").map(control => control.textContent.split(/\s+/).join(" ").trim());
  step("shape twice", () => { press("use.at-nucleus"); press("use.at-nucleus"); });
  step("key", () => one("text.at-membrane").dispatchEvent(new view.KeyboardEvent("keydown", { key: "Enter" })));
  step("evidence", () => press("[data-filter=evidence]:last-of-type"));
  step("surest", () => press("[data-sort=sure]"));
  step("least sure", () => press("[data-sort=sure]"));
  step("by id", () => { press("[data-sort=id]"); type("search", "filler"); });

  found.title = page.title;
  found.foreign = all("img, iframe, script").length - 2;
  // The policy lets no text become markup.
  try {
    page.body.insertAdjacentHTML("beforeend", "<b>");
  } catch (error) {
    found.refused = error.name;
  }
  return found;
}
