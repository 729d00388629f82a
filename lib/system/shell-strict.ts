import { type AndOr, forEachChild, type Pipeline, type PipelineNode, parse, type SyntaxNode } from 'unbash';

// bash before 4.4 lacks inherit_errexit.
const OPTIONS = 'set -eo pipefail; shopt -s inherit_errexit 2>/dev/null || :;';

// Each is one line, as is all that is inserted, so that bash names the lines as they were written.
const HELPERS = {
  deck_status: 'return "$1"',
  // These two take the pipeline's exit code, then each stage's.
  deck_answer: '[ "$1" = 0 ] || return "${!#}"',
  // First comes a letter for each stage: "s" for a search.
  deck_not: [
    'local kinds=$1 code; [ "$2" != 0 ] || return 1',
    'if [ ${#kinds} = 1 ]; then set -- "$2"; else shift 2; fi',
    'for code; do case $kinds:$code in s:0) return 1;; *:0 | s*:1 | s*:123) ;; *s*:* | *:12[67]) return "$code";; esac',
    'kinds=${kinds#?}; done',
  ].join('; '),
  // Takes the exit codes that are no failure. In a substitution, only a signal reaches the gate's own shell.
  deck_lost: [
    'local code=$?; [[ $- == *e* && " 141 $* " != *" $code "* ]] || return 0',
    'echo "deck: a command in a substitution exited with $code." >&2; kill $$',
  ].join('; '),
  deck_missing: '[ $? != 127 ] || kill $$',
};

const READ_THE_REST = "{ trap 'command -p cat >/dev/null' EXIT; ";
const END_WITH_READER = "{ trap 'exit 0' PIPE; trap '[ $? != 141 ] || exit 0' EXIT; ";
const NEEDS_READING = /[!|`]|&&|[$<]\(/;

/** What a command's exit code is used for: it stops the gate, goes to a `||`, or answers a question. */
type Use = 'stops' | 'handled' | 'answers';

type Substitution = Extract<SyntaxNode, { type: 'CommandExpansion' | 'ProcessSubstitution' }>;

/** The command as a script that fails where any of its parts does, also where `set -e` and `pipefail` look away. */
export function strictScript(command: string): string {
  if (!NEEDS_READING.test(command)) return `${OPTIONS} ${command}`;
  const script = parse(command);
  const [error] = script.errors ?? [];
  if (error) {
    const line = command.slice(0, error.pos).split('\n').length;
    const message = `deck: line ${line} of the command cannot be read: ${error.message}. Correct it, or move it into a script.`;
    return `echo '${message.replaceAll("'", '"')}' >&2; exit 2`;
  }
  const rewriter = new Rewriter(command);
  rewriter.visit(script, 'stops');
  const body = rewriter.result();
  const helpers = Object.entries(HELPERS)
    .filter(([name]) => body.includes(name))
    // An exported function takes its calls of them along.
    .map(([name, code]) => `${name}() { ${code}; };${command.includes('export -f') ? ` export -f ${name};` : ''}`);
  return [OPTIONS, ...helpers, body].join(' ');
}

class Rewriter {
  /** Those at one position apply in this order, so a node opens before its children and closes after them. */
  private readonly edits: { pos: number; end: number; text: string }[] = [];
  /** The commands around the node in hand. */
  private readonly owners: PipelineNode[] = [];

  constructor(private readonly source: string) {}

  result(): string {
    let [text, done] = ['', 0];
    for (const edit of this.edits.toSorted((a, b) => a.pos - b.pos)) {
      text += this.source.slice(done, edit.pos) + edit.text;
      done = Math.max(done, edit.end);
    }
    return text + this.source.slice(done);
  }

  visit(node: SyntaxNode, use: Use): void {
    if (node.type === 'AndOr') this.list(node, use);
    else if (node.type === 'Pipeline') this.pipeline(node, use);
    else if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') this.substitution(node, use);
    else this.children(node, use);
  }

  private children(node: SyntaxNode, use: Use): void {
    const isOwner =
      node.type === 'Command' || node.type === 'TestCommand' || node.type === 'For' || node.type === 'Case';
    if (isOwner) this.owners.push(node);
    forEachChild(node, (child) => this.visit(child, 'clause' in node && child === node.clause ? 'answers' : use));
    if (isOwner) this.owners.pop();
  }

  /** `a && b` becomes `if a; then b; else FAIL; fi`, which differs only in that `set -e` sees the failure. */
  private list({ commands, operators, pos, end }: AndOr, use: Use): void {
    const lastOr = operators.lastIndexOf('||');
    const isAsked = commands.map(
      (command, index) => operators[index] === '&&' && isCondition(command, commands.slice(index + 1)),
    );
    const mustPass = commands.map(
      (_, index) => use === 'stops' && index > lastOr && index < operators.length && !isAsked[index],
    );
    // All up to the last `||` is one operand of the `&&` after it.
    if (mustPass[lastOr + 1]) this.insert(pos, 'if ');
    for (const [index, command] of commands.entries()) {
      if (mustPass[index] && index > lastOr + 1) this.insert(command.pos, 'if ');
      const keepsUse = index === operators.length || use === 'answers';
      this.visit(command, keepsUse ? use : isAsked[index] ? 'answers' : 'handled');
      const operator = this.source.indexOf('&&', command.end);
      if (mustPass[index]) this.edits.push({ pos: operator, end: operator + 2, text: '; then ' });
    }
    this.insert(end, '; else deck_status $?; fi'.repeat(mustPass.filter(Boolean).length));
  }

  private pipeline(node: Pipeline, use: Use): void {
    const stages = stagesOf(node);
    const [first] = stages;
    if (!first) return;
    // `!` hides a failure from `set -e`, and turns any error into a pass.
    const asserts = isNegated(node) && use !== 'answers';
    // Under pipefail, a match in the output of a failed command would read as no match.
    const asks = use === 'answers' && stages.length > 1 && endsInSearch(node);
    if (asserts) {
      this.insert(node.pos, '{ ');
      for (const { type, pos, end } of node.prefixes) if (type === 'Negation') this.edits.push({ pos, end, text: '' });
    }
    if (asks) this.insert(first.pos, '{ ');

    // A writer whose reader leaves early dies of SIGPIPE, which tells nothing about it.
    const endless = stages.slice(0, -1).some((stage) => isEndless(this.textOf(stage)));
    for (const [index, stage] of stages.entries()) {
      const isWrapped = endless ? index < stages.length - 1 : index > 0 && mayStopReading(stage);
      if (isWrapped) this.insert(stage.pos, endless ? END_WITH_READER : READ_THE_REST);
      this.visit(stage, use);
      if (isWrapped) this.insert(stage.end, '; }');
    }

    const kinds = stages.map((stage) => (isSearch(stage) ? 's' : 'o')).join('');
    if (asserts || asks)
      this.insert(node.end, ` && :; ${asserts ? `deck_not ${kinds}` : 'deck_answer'} $? "\${PIPESTATUS[@]}"; }`);
  }

  /** bash drops the exit code of a substitution, unless it is all that an assignment runs. */
  private substitution(node: Substitution, use: Use): void {
    const { script, text, pos } = node;
    const [opening] = /^(`|[$<]\()(?!\s*<)/.exec(text) ?? [];
    // With a `source`, its positions are not those of the command.
    if (!script || script.source !== undefined || !opening) return;
    const owner = this.owners.at(-1);
    const isKept = owner?.type === 'Command' && !owner.name && substitutionsIn(owner) === 1;
    if (!isKept && !/2> ?\/dev\/null/.test(text)) {
      const start = pos + opening.length;
      if (use === 'stops') this.insert(start, `trap 'deck_lost${holdsSearch(script) ? ' 1 123' : ''}' ERR; `);
      else if (owner && isTest(owner)) this.insert(start, 'trap deck_missing EXIT; ');
    }
    this.visit(script, use);
  }

  private textOf({ pos, end }: SyntaxNode): string {
    return this.source.slice(pos, end);
  }

  private insert(pos: number, text: string): void {
    this.edits.push({ pos, end: pos, text });
  }
}

function substitutionsIn(node: SyntaxNode): number {
  if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') return 1;
  let count = 0;
  forEachChild(node, (child) => {
    count += substitutionsIn(child);
  });
  return count;
}

function holdsSearch(node: SyntaxNode): boolean {
  let found = node.type === 'Command' && isSearch(node);
  forEachChild(node, (child) => {
    found ||= holdsSearch(child);
  });
  return found;
}

const SEARCH = /^((\S*\/)?([efz]?grep|rg|ag|ack)|git( -[cC] \S+| -\S+)* grep|xargs( \S+)*? ([ef]?grep|rg))( |$)/;
const TEST = /^(\[|test|command -[vV]|which|type|hash)( |$)/;
const JUMP = /^(exit|return|continue|break|false)( |$)/;
const PRINT = /^(echo|printf)( |$)/;
const PARTIAL_READER = /^(head|sed|awk)( |$)/;
const ENDLESS = /^yes\b|\b(tail|logs|journalctl)\b.* (-\w*[fF]|--follow)\b|\/dev\/(u?random|zero)|^while (true|:)/;

/** A simple command's words. Empty for any other node. */
function wordsOf(node: PipelineNode): string {
  if (node.type !== 'Command' || !node.name) return '';
  return [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)).join(' ');
}

const stagesOf = (node: PipelineNode): readonly PipelineNode[] => (node.type === 'Pipeline' ? node.commands : [node]);

const isNegated = (node: PipelineNode): boolean =>
  node.type === 'Pipeline' && node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;

/** Its exit code 1 means "not found", and a higher one that it could not search. */
const isSearch = (node: PipelineNode): boolean => SEARCH.test(wordsOf(node));

const endsInSearch = (node: PipelineNode): boolean => stagesOf(node).slice(-1).some(isSearch);

/** It may stop reading before its input ends. */
const mayStopReading = (node: PipelineNode): boolean => isSearch(node) || PARTIAL_READER.test(wordsOf(node));

/** It writes until its reader leaves. */
const isEndless = (text: string): boolean => ENDLESS.test(text);

const isTest = (node: PipelineNode): boolean =>
  stagesOf(node).every(
    (stage) => stage.type === 'TestCommand' || stage.type === 'ArithmeticCommand' || TEST.test(wordsOf(stage)),
  );

const isPrint = (node: PipelineNode): boolean => PRINT.test(wordsOf(node));
const isQuestion = (node: PipelineNode): boolean => isTest(node) || endsInSearch(node) || isNegated(node);

/** It leaves the script or the loop, or notes a finding, as `status=1` does. */
function isConsequence(node: PipelineNode): boolean {
  if (node.type === 'BraceGroup' || node.type === 'Subshell')
    return node.body.commands.slice(-1).some(({ command }) => command.type !== 'AndOr' && isConsequence(command));
  if (node.type !== 'Command') return false;
  if (node.name) return JUMP.test(wordsOf(node));
  return node.prefix.every((part) => part.type === 'Assignment' && !/\$\((?!\()|`/.test(part.text));
}

/** Whether `first && rest` means "if", so that a failure of `first` is an answer and no fault. */
function isCondition(first: PipelineNode, rest: readonly PipelineNode[]): boolean {
  const next = rest.find((node) => !isPrint(node));
  if (next && isConsequence(next)) return true;
  // A line of nothing but questions can only be there to assert them.
  if (isTest(first)) return !rest.every(isTest);
  return isQuestion(first) && !rest.every((node) => isQuestion(node) || isPrint(node));
}
