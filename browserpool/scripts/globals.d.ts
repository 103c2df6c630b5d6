// What our scripts keep in their own world, between calls.
declare var forageProgress: { text: number; elements: number; grewAt: number } | undefined;
declare var forageFrames: Element[] | undefined;
declare var forageRoots: WeakMap<Element, ShadowRoot> | undefined;
