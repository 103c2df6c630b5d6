/**
 * Writes a document as it is displayed. The frames whose content belongs between the parts
 * are left in forageFrames.
 * @param {boolean} isFrame only the body is wanted, with links that resolve in another document
 * @param {number} room the most characters to return
 */
(isFrame, room) => {
  /** @param {string} names */
  const setOf = (names) => new Set(names.split(" "));
  const VOID = setOf("area base br col embed hr img input link meta param source track wbr");
  const RAW = setOf("script style xmp noembed noframes");
  const NEVER_MARKED = setOf("html head body title base meta link script style template source track param area rp");
  const PAGE_WIDE = setOf("style link base meta title");
  const ADDRESSES = setOf("href src poster action cite data data-src data-original data-lazy-src");
  const REVEALED_BY_SCROLLING = ".wow, [data-aos], .elementor-invisible";
  const MIN_FRAME_PIXELS = 10;

  /**
   * A form's fields can shadow its properties, even in our own world.
   * @template {object} T
   * @template {keyof T} K
   * @param {T} prototype
   * @param {K} name
   * @returns {(self: T) => T[K]}
   */
  const getter = (prototype, name) => Function.prototype.call.bind(/** @type {() => unknown} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get));
  const firstChild = getter(Node.prototype, "firstChild");
  const nextSibling = getter(Node.prototype, "nextSibling");
  const localName = getter(Element.prototype, "localName");
  const { getAttribute, getAttributeNames, matches } = Element.prototype;

  /** @type {Record<string, string>} */
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  /** @param {string} text */
  const escapeText = (text) => text.replace(/[&<>]/g, (char) => ENTITIES[char]);
  /** @param {string} text */
  const escapeValue = (text) => text.replace(/[&<>"]/g, (char) => ENTITIES[char]);
  /** @param {string} address */
  const absolute = (address) => {
    try {
      return address && new URL(address, document.baseURI).href;
    } catch {
      return address;
    }
  };

  /** @type {string[]} */
  const parts = [];
  /** @type {Element[]} */
  const frames = (globalThis.forageFrames = []);
  let html = "";
  let shownChars = 0;

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  const hides = (element, style) => {
    if (style.display === "none" || element instanceof HTMLElement && localName(element) === "noscript") return true;
    if (style.visibility === "visible" || matches.call(element, REVEALED_BY_SCROLLING)) return false;
    // Invisibility is inherited, and a descendant may undo it.
    const parent = element.parentElement;
    if (parent && getComputedStyle(parent).visibility !== "visible") return false;
    return ![...element.querySelectorAll("*")].some((inner) => getComputedStyle(inner).visibility === "visible");
  };

  /**
   * @param {Element} element
   * @param {boolean | undefined} hidden undefined where styles were not consulted
   */
  const attributes = (element, hidden) => {
    let out = "";
    for (const name of getAttributeNames.call(element)) {
      if ((hidden === true && name === "style") || (hidden === false && name === "hidden") || name === "srcdoc") continue;
      let value = getAttribute.call(element, name) ?? "";
      if (isFrame && ADDRESSES.has(name)) value = absolute(value);
      else if (isFrame && name.endsWith("srcset")) value = value.replace(/(^\s*|,\s+|(?<=\s\S+[wx]),)(\S*[^\s,])/g, (_, lead, address) => lead + absolute(address));
      out += ` ${name}="${escapeValue(value)}"`;
    }
    return hidden ? `${out} style="display:none"` : out;
  };

  /** @param {Element} element */
  const declaresEncoding = (element) => matches.call(element, "meta[charset], meta[http-equiv=content-type i]");

  /**
   * @param {Node} node
   * @param {boolean} unseen inside something hidden, or with no styles worth asking for
   * @param {boolean} scoped inside a shadow root or a frame, whose styles and metadata are not the page's
   */
  const write = (node, unseen, scoped) => {
    if (html.length > room) return;
    if (node instanceof Text) {
      html += escapeText(node.data);
      if (!unseen && shownChars < 100) shownChars += node.data.trim().length;
    } else if (node instanceof Element) {
      writeElement(node, unseen, scoped);
    }
  };

  /**
   * @param {Element} element
   * @param {boolean} unseen
   * @param {boolean} scoped
   */
  const writeChildren = (element, unseen, scoped) => {
    const root = element.shadowRoot instanceof ShadowRoot ? element.shadowRoot : globalThis.forageRoots?.get(element);
    for (let child = firstChild(root ?? element); child; child = nextSibling(child)) write(child, unseen, scoped || root !== undefined);
  };

  /**
   * @param {Element} element
   * @param {boolean} unseen
   * @param {boolean} scoped
   */
  const writeElement = (element, unseen, scoped) => {
    const name = localName(element);
    const isHTML = element instanceof HTMLElement;
    if (isHTML && ((scoped && PAGE_WIDE.has(name)) || (isFrame && name === "script") || (name === "meta" && declaresEncoding(element)))) return;
    const hidden = unseen || NEVER_MARKED.has(name) ? undefined : hides(element, getComputedStyle(element));
    if (element instanceof HTMLSlotElement && !hidden && element.getRootNode() instanceof ShadowRoot) {
      const assigned = element.assignedNodes();
      for (const node of assigned.length > 0 ? assigned : element.childNodes) write(node, unseen, scoped);
      return;
    }
    // A frameset would make a parser drop all the content that we put in it.
    const tag = name === "frame" ? "iframe" : name === "frameset" ? "div" : name;
    html += `<${tag}${attributes(element, hidden)}>`;
    if (isHTML && VOID.has(name)) return;
    if (tag === "iframe") {
      html += "</iframe>";
      if (!unseen && !hidden && Math.min(element.clientWidth, element.clientHeight) >= MIN_FRAME_PIXELS) {
        frames.push(element);
        parts.push(`${html}<div>`);
        room -= html.length;
        html = "</div>";
      }
      return;
    }
    if (name === "head") html += '<meta charset="utf-8">';
    if (name === "pre" || name === "textarea") html += "\n"; // A parser drops the first newline.
    if (isHTML && RAW.has(name)) html += (element.textContent ?? "").replace(new RegExp(`</(?=${name})`, "gi"), "<\\/");
    else if (isHTML && (name === "template" || name === "noscript")) html += element.innerHTML;
    else writeChildren(element, unseen || hidden === true || name === "head" || name === "svg" || name === "math", scoped);
    html += `</${tag}>`;
  };

  if (!isFrame) {
    html = "<!DOCTYPE html>";
    if (document.documentElement) write(document.documentElement, false, false);
  } else if (document.body && !location.protocol.startsWith("chrome") && document.contentType !== "application/pdf") {
    writeChildren(document.body, false, true);
  }
  const tooLarge = html.length > room;
  return { url: location.href, parts: tooLarge ? [] : [...parts, html], tooLarge, blank: shownChars < 80 && frames.length === 0 };
};
