// What the service sends and takes, and what the browser keeps. See routes.py and report.py.

export type Page = { id: string; url: string; fetched: boolean };
export type Service = {
  run: string;
  folder: string | null;
  home: string | null;
  files: string[];
  page: Page | null;
};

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
export type Snapshot = { type: string; nodes: PageNode[]; is_data: boolean; is_cut: boolean };

export type Problem = { message: string; line?: number; detail?: string };
export type Cell = {
  count: number;
  of: number | null;
  values: string[];
  source: string;
  unread: string;
};
export type Field = {
  path: string;
  line?: number;
  many: boolean;
  type: string;
  is_followed: boolean;
  elements: number[];
  cells: Cell[];
};
export type Report = {
  fields: Field[];
  notes: Problem[];
  html: string;
  json: string;
  has_paging: boolean;
  next_page: string;
  lacks_linked: boolean;
};

export type Pick = { elements: number[]; attribute: string; part: string; start: number };
export type Lesson = Pick & { page: string };
export type Edit = { kind: string; field?: string; value?: string; lessons?: Lesson[] };
export type Edited = { text: string; notes: string[] };
export type Example = { text: string; pages: Page[] };
export type Checked = { files: string[]; errors: string[]; warnings: string[] };
export type Preview = {
  pages: number;
  tables: { columns: string[]; rows: string[][] }[];
  failures: string[];
  command: string;
};

export type Draft = Example & {
  id: string;
  shown: string;
  lessons: [field: string, lesson: Lesson][];
  notes: string[];
  /** The text as it was suggested. Until it is changed, a further page improves it. */
  suggested: string;
};
export type Work = { drafts: Draft[]; current: string };
export type Saved = Example & { file: string };
