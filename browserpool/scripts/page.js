/**
 * Runs in the page's own world, in every frame, before any of its scripts. It leaves no name behind.
 * @param {{token: string, graphicsVendor: string, graphicsName: string, remote: boolean, noPopups: boolean}} config
 */
(config) => {
  "use strict";
  const { apply } = Reflect;
  const now = performance.now.bind(performance);
  /** @type {WeakMap<Function, Function>} */
  const originals = new WeakMap();

  /**
   * Wraps a native method or getter so that it still looks native.
   * @param {object | undefined} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} handler
   */
  const wrap = (owner, name, handler) => {
    const property = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!property) return;
    const kind = property.get ? "get" : "value";
    const wrapper = new Proxy(property[kind], { apply: handler });
    originals.set(wrapper, property[kind]);
    Object.defineProperty(owner, name, { ...property, [kind]: wrapper });
  };
  wrap(Function.prototype, "toString", (original, self, args) => apply(original, originals.get(self) ?? self, args));

  // A page with no window has no outer size, and software rendering names itself.
  wrap(window, "outerWidth", () => screen.width);
  wrap(window, "outerHeight", () => screen.height);
  const UNMASKED_VENDOR = 0x9245;
  const UNMASKED_RENDERER = 0x9246;
  for (const context of [window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
    wrap(context?.prototype, "getParameter", (original, self, args) => {
      const real = apply(original, self, args);
      if (args[0] === UNMASKED_VENDOR) return config.graphicsVendor;
      return args[0] === UNMASKED_RENDERER ? config.graphicsName : real;
    });
  }

  // Scripts may close a window that has no history, and the page would go with it.
  wrap(window, "close", () => undefined);

  // This is what a pop-up blocker answers.
  const OWN_TARGETS = ["_self", "_top", "_parent"];
  if (config.noPopups) wrap(window, "open", (original, self, args) => (OWN_TARGETS.includes(args[1]) ? apply(original, self, args) : null));

  // WebRTC ignores proxies, and we cannot set the flags of a remote browser.
  if (config.remote) {
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);
    wrap(Navigator.prototype, "webdriver", () => false);
  }

  /**
   * The pending timers. `round` counts the timers, or ticks, that led to this one.
   * @type {Map<number, {set: number, delay: number, round: number}>}
   */
  const timers = new Map();
  let round = -1;
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (original, self, args) => {
      const [callback, delay] = args;
      if (typeof callback !== "function") return apply(original, self, args);
      const timer = { set: now(), delay: Number(delay) || 0, round: round + 1 };
      args[0] = function (/** @type {unknown[]} */ ...values) {
        round = timer.round;
        if (name === "setTimeout") timers.delete(id);
        else Object.assign(timer, { set: now(), round: round + 1 });
        try {
          return apply(callback, this, values);
        } finally {
          round = -1;
        }
      };
      /** @type {number} */
      const id = apply(original, self, args);
      timers.set(id, timer);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (original, self, args) => {
      timers.delete(args[0]);
      return apply(original, self, args);
    });
  }

  // probe.js asks whether a timer is worth waiting for. One that repeats without adding content is a poll.
  performance.addEventListener(config.token, (event) => {
    const [horizon, rounds, grewAt] = /** @type {CustomEvent<number[]>} */ (event).detail;
    for (const timer of timers.values()) {
      if (timer.delay <= horizon && (timer.round < rounds || timer.set <= grewAt)) event.preventDefault();
    }
  });
};
