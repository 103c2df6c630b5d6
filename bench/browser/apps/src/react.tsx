import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { type Catalogue, loadCatalogue, loadReview } from "./api";

function Review() {
  const [review, setReview] = useState<string>();
  useEffect(() => void loadReview().then(setReview), []);
  return review ? <p id="review">{review}</p> : null;
}

function App() {
  const [catalogue, setCatalogue] = useState<Catalogue>();
  useEffect(() => void loadCatalogue().then(setCatalogue), []);
  if (!catalogue) return <p>Loading…</p>;
  return (
    <article>
      <h1>{catalogue.title}</h1>
      {catalogue.products.map((product, index) => (
        <section key={product.name}>
          <h2>{product.name}</h2>
          <img src={`/images/${index % 8}.svg`} alt="" width={64} height={64} />
          <p>
            {product.description} It costs <b>{product.price}</b>.
          </p>
        </section>
      ))}
      <Review />
    </article>
  );
}

createRoot(document.getElementById("app")!).render(<App />);
