version: "0.1.0"
id: enterprise_baseline
name: Enterprise baseline
description: Limits for a whole organisation, which no project can lift
type: enterprise
cascade:
  inherits: ["species:default"]

genes:
  shared_history:
    description: History and its checks belong to everyone
    codons:
      - { type: threshold, condition: force_push == false }
      - { type: threshold, condition: skip_hooks == false }
  company_data:
    description: Secrets and stored data are not an agent's to risk
    codons:
      - { type: threshold, condition: secret_exposure == false }
      - { type: threshold, condition: drop_table == false }
      - { type: sense, signal: destructive_delete, response: escalate_to_human }
      - { type: repel, target: production data in tests or prompts }
  accountable_changes:
    description: Somebody has to answer for each change
    codons:
      - {
          type: attract,
          target: a pull request for every change to a default branch,
        }
      - {
          type: sense,
          signal: code under another licence,
          response: escalate_to_human,
        }

contexts: {}
