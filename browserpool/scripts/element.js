/**
 * Tries once to apply an operation to the element that a selector names, in open shadow roots too.
 * @param {"find" | "click" | "clickAll" | "focus" | "scroll"} operation
 * @param {string} selector
 * @param {[number, number]} direction
 * @param {number} amount pixels to scroll, or zero for one view
 */
(operation, selector, direction, amount) => {
  const done = { done: true };

  /**
   * @param {Document | ShadowRoot} root
   * @returns {Element[]}
   */
  const search = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap((element) => (element.shadowRoot ? search(element.shadowRoot) : [])),
  ];

  /** @param {Element} element */
  const canScroll = (element) =>
    (direction[1] ? element.scrollHeight > element.clientHeight : element.scrollWidth > element.clientWidth) &&
    (element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflow));

  /** Apps often scroll a panel instead of the page. */
  const mainScroller = () => {
    const page = document.scrollingElement ?? document.documentElement;
    if (canScroll(page)) return page;
    const panels = [...document.querySelectorAll("*")].filter(canScroll);
    return panels.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
  };

  /** @param {Element} element */
  const scroll = (element) => {
    const [left, top] = [direction[0] * (amount || element.clientWidth), direction[1] * (amount || element.clientHeight)];
    element.scrollBy({ left, top, behavior: "instant" });
    return done;
  };

  /** @param {Element} element */
  const clickByScript = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));

  if (!selector) {
    if (operation === "scroll") return scroll(mainScroller());
    const focused = document.activeElement !== document.body || document.body.isContentEditable;
    return focused ? done : { problem: "nothing has the focus: click a field first, or give a selector", final: true };
  }
  let matches;
  try {
    matches = search(document);
  } catch {
    return { problem: "this is not a CSS selector:", final: true };
  }
  if (operation === "clickAll") {
    matches.forEach(clickByScript);
    return done;
  }
  if (matches.length === 0) return { problem: "no element matches" };
  if (operation === "find") return done;
  const element = matches.find((match) => match.getClientRects().length > 0 && getComputedStyle(match).visibility === "visible");
  if (!element) return { problem: "no visible element matches" };
  if (element.matches(":disabled")) return { problem: "the element is disabled:" };
  if (operation === "scroll" && canScroll(element)) return scroll(element);

  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (operation === "focus") {
    if (element instanceof HTMLElement) element.focus();
    if (!element.contains(root.activeElement)) return { problem: "the element takes no text:", final: true };
    getSelection()?.modify("move", "forward", "documentboundary");
  }
  if (operation !== "click") return done;
  const box = element.getClientRects()[0];
  const point = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  // The mouse would hit a banner that covers the element, or miss on a page that a phone has zoomed out.
  if (element.contains(root.elementFromPoint(point.x, point.y)) && (visualViewport?.scale ?? 1) === 1) return { ...done, point };
  clickByScript(element);
  return done;
};
