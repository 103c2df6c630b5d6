/**
 * Runs in a worker before its script, as the protocol's overrides reach only part of a worker's navigator.
 * @param {Record<string, unknown>} identity
 * @param {Record<string, unknown> | null} hints
 */
(identity, hints) => {
  "use strict";
  /**
   * @param {object} instance
   * @param {Record<string, unknown>} values
   */
  const answer = (instance, values) => {
    const owner = Object.getPrototypeOf(instance);
    for (const [name, value] of Object.entries(values)) {
      const property = Object.getOwnPropertyDescriptor(owner, name);
      if (!property?.get || JSON.stringify(Reflect.get(instance, name)) === JSON.stringify(value)) continue;
      Object.defineProperty(owner, name, { ...property, get: new Proxy(property.get, { apply: () => value }) });
    }
  };
  answer(navigator, identity);

  const data = Reflect.get(navigator, "userAgentData");
  if (!data || !hints) return;
  const low = { brands: hints.brands, mobile: hints.mobile, platform: hints.platform };
  answer(data, low);
  const owner = Object.getPrototypeOf(data);
  /** @type {Record<string, unknown>} */
  const high = { ...hints, uaFullVersion: hints.fullVersion };
  owner.toJSON = new Proxy(owner.toJSON, { apply: () => ({ ...low }) });
  owner.getHighEntropyValues = new Proxy(owner.getHighEntropyValues, {
    apply: async (original, self, args) => {
      const real = await Reflect.apply(original, self, args);
      return Object.fromEntries(Object.keys(real).map((name) => [name, high[name] ?? real[name]]));
    },
  });
};
