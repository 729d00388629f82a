export interface LayoutNode {
  id: string;
  width: number;
  /** Belongs in the last column, apart from the rest, when nothing has to follow it. */
  last?: boolean;
}

export interface LayoutEdge {
  from: string;
  to: string;
  /** An undirected edge is routed, but puts neither end before the other. */
  directed: boolean;
}

/** A place in a column: a node, or the lane in which long edges pass it. */
export interface Slot {
  node: LayoutNode | null;
  column: number;
  /** Its index in the column. */
  position: number;
  /** Its centre. */
  y: number;
  before: Slot[];
  after: Slot[];
  /** Joined to it inside the same column. */
  beside: Slot[];
}

export interface Point {
  x: number;
  y: number;
}

export const NODE_HEIGHT = 34;
