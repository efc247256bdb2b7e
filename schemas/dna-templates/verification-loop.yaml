version: "0.1.0"
id: verification_loop
name: Verification loop
description: Check the work as its user would, and repair it until it holds
type: project
namespace: vl
cascade:
  inherits: ["species:default"]

genes:
  evidence:
    description: A claim needs the command that showed it
    codons:
      - { type: attract, target: quoting the output that you saw }
      - { type: repel, target: saying that something should work }
      - {
          type: sense,
          signal: a result from before the last edit,
          response: run it again,
        }

contexts: {}

variables:
  claim:
    {
      description: What has to be true,
      default: the latest change does what was asked,
    }

roles:
  verifier:
    description: Tries to show that the claim is false
    tool_permissions: { allow: [Read, Grep, Glob, Bash] }
    scope: { write: [] }
    instructions:
      - Run the product itself, and try one empty, one wrong and one large input
    post_checks: [build, lint, test]
  repairer:
    description: Mends what the verifier found
    scope:
      write: ["**", "!.anamnesis/**", "!.github/workflows/**"]

workflow:
  name: verify
  description: Verify a claim, with a repair after each failure
  steps:
    - { id: verify, role: verifier, prompt: "Find out whether {{claim}}." }
    - { id: repair, role: repairer, prompt: Mend each failure in the report. }
    - {
        id: sum-up,
        role: verifier,
        prompt: Say what was verified and what could not be.,
      }
  transitions:
    - { from: verify, to: repair, condition: fail }
    - { from: verify, to: sum-up, condition: pass }
  retry_policy: { max_retries: 4 }
