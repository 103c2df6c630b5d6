export interface Product {
  name: string;
  description: string;
  price: string;
}

export interface Catalogue {
  title: string;
  products: Product[];
}

const id = location.pathname.split("/").pop();

async function get<T>(path: string): Promise<T> {
  const response = await fetch(`/api/${path}/${id}`);
  return (await response.json()) as T;
}

export function loadCatalogue(): Promise<Catalogue> {
  return get("catalogue");
}

/** The review comes after a timer and a second request, so a renderer that stops early misses it. */
export async function loadReview(): Promise<string> {
  await new Promise((resolve) => setTimeout(resolve, 50));
  return get("review");
}
