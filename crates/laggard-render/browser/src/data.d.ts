// What `src/html` writes. Every number and sentence in it is final: the script only chooses among them and draws.

/** The parameters of an address. */
export type Link = [string, string][];
export type Labelled<T> = [string, T];
/** In ten-thousandths of a chart's frame, from its bottom left. */
export type Spot = [number, number];

export interface Index {
  title: string;
  start: Link;
  /** Each with the number of its program. */
  experiments: Labelled<number>[];
  absences: { view: string; comparison: string; ofUnlikePrograms: string };
  /** The corners of each shape, in pixels. */
  markers: Spot[][];
  /** By a view's key, the position of the bundle that has it. */
  bundles: Record<string, number>;
}

export interface View {
  key: string;
  title: string;
  trail: Labelled<Link>[];
  sections: { title: string; elements: Piece[] }[];
  lacking: Labelled<string>[];
}

export type Piece =
  | { is: "title" | "heading" | "text" | "note" | "code"; text: string }
  | { is: "facts"; facts: Labelled<string>[] }
  | { is: "findings"; cards: Card[] }
  | { is: "links"; links: Labelled<Link>[] }
  | Table
  | Tree
  | Bars
  | Plane;

export interface Card {
  lead?: string;
  text: string;
  advice: string;
  evidence: Labelled<string>[];
  links: Labelled<Link>[];
}

export interface Table {
  is: "table";
  name: string;
  columns: Column[];
  links?: (Link | null)[];
  /** Only a table of experiments has them: each factor's value in each row. */
  factors?: Labelled<(string | null)[]>[];
  csv?: string;
}

export interface Column {
  heading: string;
  isText?: true;
  cells: string[];
  /** What to sort by, where the cells' own text would sort wrongly. */
  order?: (number | null)[];
  grades?: (string | null)[];
}

/** Its name, its parent, its start and width in ten-millionths of the whole, and its numbers. */
export type Branch = [string, number | null, number, number, string];

export interface Tree {
  is: "tree";
  branches: Branch[];
}

export interface Bars {
  is: "bars";
  title: string;
  bars: { name: string; text: string; link?: Link; span: Spot; fill: number }[];
}

export interface Axis {
  label: string;
  ticks: [number, string][];
}

export interface Mark {
  /** A point, and perhaps the heights of its whiskers' ends; or two corners of an area. */
  at: [number, number] | [number, number, number, number];
  text: string;
  link?: Link;
}

interface Series {
  name: string;
  /** It gives the colour, and the shape of the markers. */
  number: number;
  marks: Mark[];
}

export interface Curve extends Series {
  width: number;
  marker: number;
  guide: Spot[];
}

export interface Fill extends Series {
  leastWidth: number;
  outline: Spot[];
}

export interface Plane {
  is: "plane";
  title: string;
  x: Axis;
  y: Axis;
  guideName: string;
  curves: Curve[];
  fills: Fill[];
}
