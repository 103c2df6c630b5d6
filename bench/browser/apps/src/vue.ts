import { createApp, defineComponent, h, ref, type VNode } from "vue";
import { type Catalogue, loadCatalogue, loadReview, type Product } from "./api";

const Review = defineComponent(() => {
  const review = ref<string>();
  void loadReview().then((text) => (review.value = text));
  return () => (review.value ? h("p", { id: "review" }, review.value) : null);
});

function section(product: Product, index: number): VNode {
  return h("section", { key: product.name }, [
    h("h2", product.name),
    h("img", { src: `/images/${index % 8}.svg`, alt: "", width: 64, height: 64 }),
    h("p", [product.description, " It costs ", h("b", product.price), "."]),
  ]);
}

const App = defineComponent(() => {
  const catalogue = ref<Catalogue>();
  void loadCatalogue().then((loaded) => (catalogue.value = loaded));
  return () =>
    catalogue.value
      ? h("article", [h("h1", catalogue.value.title), ...catalogue.value.products.map(section), h(Review)])
      : h("p", "Loading…");
});

createApp(App).mount("#app");
