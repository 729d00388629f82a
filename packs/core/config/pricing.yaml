# List prices in US dollars for a million tokens, from platform.claude.com/docs/en/about-claude/pricing.
# To change one, write it in config/pricing.yaml of a pack, or in pricing.yaml of the state folder.
as_of: "2026-08-21"

multipliers: { cache_write_5m: 1.25, cache_write_1h: 2, cache_read: 0.1, us_only: 1.1 }

models:
  claude-fable-5: { input: 10, output: 50 }
  claude-mythos-5: { input: 10, output: 50 }
  claude-opus-5: { input: 5, output: 25, fast: 2 }
  claude-opus-4-8: { input: 5, output: 25, fast: 2 }
  claude-opus-4-7: { input: 5, output: 25 }
  claude-opus-4-6: { input: 5, output: 25 }
  claude-opus-4-5: { input: 5, output: 25 }
  claude-opus-4-1: { input: 15, output: 75 }
  claude-opus-4: { input: 15, output: 75 }
  claude-sonnet-5: { input: 2, output: 10 }
  claude-sonnet-4-6: { input: 3, output: 15 }
  claude-sonnet-4-5: { input: 3, output: 15 }
  claude-sonnet-4: { input: 3, output: 15 }
  claude-haiku-4-5: { input: 1, output: 5 }

  claude-fable-5-1: { input: 10, output: 50, cache_read: 0.25, note: The price is from a later list without a date. }
  claude-mythos-5-1: { input: 10, output: 50, cache_read: 0.25, note: The price is from a later list without a date. }
  claude-opus-5-5: { input: 4, output: 20, cache_read: 0.2, note: The price is from a later list without a date. }
  claude-sonnet-5-5:
    input: 2
    output: 10
    cache_read: 0.1
    note: The price is from a later list without a date, and that of cache reads is unconfirmed.
  claude-haiku-5-5:
    input: 0.1
    output: 0.5
    long_prompt: { above: 100000, times: 5 }
    note: The price is from a later list without a date, and that of long prompts is unconfirmed.
