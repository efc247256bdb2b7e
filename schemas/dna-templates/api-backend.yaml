version: "0.1.0"
id: api_backend
name: API and backend
description: Stable contracts, safe migrations and predictable errors
type: project
cascade:
  inherits: ["species:default"]

genes:
  stable_contract:
    description: Clients that work today keep working
    codons:
      - { type: attract, target: adding a field over changing one }
      - { type: attract, target: pagination on every list }
      - { type: attract, target: idempotency for requests that may be retried }
      - {
          type: sense,
          signal: a change to a published response,
          response: escalate_to_human,
        }
  safe_migrations:
    description: The old code has to run on the new schema
    codons:
      - { type: threshold, condition: drop_table == false }
      - {
          type: attract,
          target: expanding first and contracting in a later release,
        }
      - { type: repel, target: editing a migration that has shipped }
  predictable_failure:
    description: An error says what the caller can do
    codons:
      - { type: attract, target: a timeout on every outgoing call }
      - { type: repel, target: stack traces in responses }
      - { type: repel, target: a query inside a loop }

contexts:
  migration:
    description: The database schema is changing
    modifiers: [{ gene: safe_migrations, action: amplify }]
    threshold_overrides:
      - { condition: test_regression == true, response: block }
