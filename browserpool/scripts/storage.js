/**
 * Fills the localStorage of one origin, without undoing what its pages have stored since.
 * @param {string} origin
 * @param {{name: string, value: string}[]} items
 */
(origin, items) => {
  if (location.origin !== origin) return;
  for (const { name, value } of items) {
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
  }
};
