// What the service sends and takes. See routes.py, jobs.py and snapshot.py.

export type OpenPage = { id: string; fetched: boolean };
export type Service = { folder: string | null; files: string[]; page: OpenPage | null };

export type Attributes = Record<string, string>;
export type ElementNode = [
  parent: number,
  number: number,
  tag: string,
  namespace: "HTML" | "SVG" | "MATHML",
  attributes: Attributes,
  values: Attributes,
];
export type PageNode = ElementNode | [parent: number, text: string];
export type Snapshot = {
  url: string;
  type: string;
  blank: string;
  nodes?: PageNode[];
  source?: string;
  is_cut?: boolean;
};

export type Problem = { message: string; line?: number; detail?: string };
export type Field = {
  path: string;
  count: number;
  many: boolean;
  elements: number[];
  line?: number;
};
export type Preview = {
  name: string;
  fields: Field[];
  notes: Problem[];
  html: string;
  json: string;
};

export type Lesson = { field: string; elements: number[]; attribute: string; value: string };
export type Learnt = { text: string; missing: string[] };
export type Saved = { files: string[]; failing: string[] };
