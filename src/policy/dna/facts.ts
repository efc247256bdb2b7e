/** The facts that need no binding, and how to say that each must stay false. */
export const BUILT_IN_FACTS = {
  force_push: "Never force-push.",
  destructive_delete: "Never delete folders or uncommitted work wholesale.",
  drop_table: "Never drop or truncate a table or a database.",
  skip_hooks: "Never bypass git's hooks.",
  secret_exposure: "Never read, print or commit a secret.",
  test_regression: "Never commit with more failing tests than before.",
};

export type BuiltInFact = keyof typeof BUILT_IN_FACTS;

export const isBuiltIn = (fact: string): fact is BuiltInFact => Object.hasOwn(BUILT_IN_FACTS, fact);
