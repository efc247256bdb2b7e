/** The items that each key press answered, in turn, so that `u` finds the last choice after the cursor has moved on. */
export class Trail {
  private steps: (readonly string[])[] = [];

  get last(): readonly string[] {
    return this.steps.at(-1) ?? [];
  }

  add(ids: readonly string[]): void {
    this.steps.push(ids);
  }

  /** Forgets the last answer to each of `ids`. */
  remove(ids: readonly string[]): void {
    for (const id of ids) {
      const index = this.steps.findLastIndex((step) => step.includes(id));
      this.steps = this.steps.map((step, at) => (at === index ? step.filter((each) => each !== id) : step));
    }
    this.steps = this.steps.filter((step) => step.length > 0);
  }
}
