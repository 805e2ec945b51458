import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Shelf() {
  const [books, setBooks] = useState(null);
  useEffect(() => {
    fetch(location.pathname.replace("/shelf/", "/books/")).then(reply => reply.json()).then(setBooks);
  }, []);
  if (!books) return <p>Loading…</p>;
  return <ul>{books.map(title => <li className="book" key={title}>{title}</li>)}</ul>;
}

createRoot(document.getElementById("root")).render(<Shelf />);
