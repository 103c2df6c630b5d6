/**
 * Watches a document for a moment and says whether more content may be coming.
 * @param {string} token names the event that page.js answers
 * @param {boolean} isMain
 * @param {number} quietMs how long to watch; with zero it answers at once
 */
async (token, isMain, quietMs) => {
  const BLANK_CHARS = 16;
  const THIN_CHARS = 80;
  const BLANK_LINGER_MS = 1000;
  const LOADING_WORDS = /^\W*(loading|please wait|chargement|cargando|carregando|wird geladen|загрузка|加载中|読み込み中)/i;

  const measure = () => {
    const size = { text: 0, elements: 0, loading: false };
    /** @param {Node} root */
    const walk = (root) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = walker.currentNode;
        if (node instanceof Text) {
          if (/^(script|style|noscript|title)$/.test(node.parentElement?.localName ?? "")) continue;
          const text = node.data.trim();
          size.text += text.length;
          size.loading ||= text.length < 40 && LOADING_WORDS.test(text) && node.parentElement?.checkVisibility() !== false;
        } else if (node instanceof Element) {
          size.elements++;
          if (node.shadowRoot instanceof ShadowRoot) walk(node.shadowRoot);
        }
      }
    };
    walk(document);
    size.loading ||= document.querySelector("[aria-busy=true]") !== null;
    return size;
  };

  const progress = (globalThis.forageProgress ??= { ...measure(), grewAt: performance.now() });
  const before = quietMs > 0 ? measure() : progress;
  let working = false;
  if (quietMs > 0) {
    /** @type {(ms: number) => Promise<true>} */
    const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms, true));
    await Promise.all([after(quietMs), Promise.race([new Promise(requestAnimationFrame), after(100)])]);
    // A background task runs only once a framework has no more slices of work queued.
    working = await Promise.race([scheduler.postTask(() => false, { priority: "background" }), after(250)]);
  }
  const size = measure();
  const now = performance.now();
  // Only a new high counts as growth, so that clocks and carousels do not.
  const grew = size.text > Math.max(before.text, progress.text) || size.elements > Math.max(before.elements, progress.elements);
  if (size.text > progress.text || size.elements > progress.elements) progress.grewAt = now;
  progress.text = Math.max(progress.text, size.text);
  progress.elements = Math.max(progress.elements, size.elements);

  const waiting = isMain && (size.text < BLANK_CHARS || (size.loading && size.text < 1000));
  const thin = waiting || (isMain && size.text < THIN_CHARS);
  const stillMs = now - progress.grewAt;
  const horizon = thin ? 5000 : 2000;
  const rounds = waiting ? 100 : 2;
  const timerDue = !performance.dispatchEvent(new CustomEvent(token, { cancelable: true, detail: [horizon, rounds, progress.grewAt] }));
  const refresh = /^\s*([\d.]+)\s*[;,]\s*\S/.exec(document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "");
  const refreshDue = refresh !== null && Number(refresh[1]) * 1000 <= horizon && stillMs < horizon + 500;
  // We cannot see workers, IndexedDB or WebAssembly at work.
  const lingering = waiting && stillMs < BLANK_LINGER_MS && document.scripts.length > 0 && !document.querySelector("iframe, frame");

  const timing = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  const loaded = document.readyState === "complete";
  return {
    busy: grew || working || timerDue || refreshDue || lingering,
    thin,
    parsed: loaded || (timing?.domContentLoadedEventStart ?? 0) > 0,
    loaded,
    stillMs,
  };
};
