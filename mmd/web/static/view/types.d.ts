// What the page's data holds. See view.py, cards.py, columns.py and fills.py.

export type Value = string | number;

export type Column = {
  number: number;
  name: string;
  label: string;
  heading: string;
  type: "text" | "number" | "date";
  is_facet: boolean;
  is_prose: boolean;
  // From here on, the page works them out.
  count: number; // Of the items that have a value.
  tally: Map<Value, number>;
  isMonotonous: boolean;
};

export type Pair = { column: Column; value: Value };
export type FieldText = [column: number, csv: string, searched?: string];

export type Item = {
  title: string;
  titleField: string;
  url: string;
  type: string;
  picture: string;
  summary: string;
  summaryField: string;
  facts: number[];
  values: Map<number, Value[]>; // Stored as pairs.
  texts: FieldText[];
  filled: string[];
  news: string; // What the last refresh found.
  clippings: { text: string; picture?: string }[];
  html: string;
  key: string;
  folded?: string[]; // As `texts`.
};

export type Fill = { path: string; filled: number; of: number };
export type WrapperFills = { wrapper: string; records: number; fields: Fill[] };
export type ListFacts = { columns: Column[]; fills: WrapperFills[]; total: number };
export type About = { lists: Record<string, ListFacts>; thumbnails: [string, string][] };

export type Term = { text: string; columns: Column[] | null }; // Null: in any.

export type Point = { x: number; y: number };
export type Piece = Point & {
  item: Item;
  clipping: number | null;
  z?: number;
  element?: HTMLElement;
};
export type SavedPiece = Point & { record: string; clipping?: number | null };
export type Arrangement = { format: number; pieces: SavedPiece[] };
