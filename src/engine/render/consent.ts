import type { Client } from "../../clients/client.js";
import { matchCodePlaces } from "../../clients/places.js";
import { collisionKey } from "../../io/tree/tree.js";
import type { CapabilityKinds } from "../capabilities/capability.js";

/** Where CI and git's hooks run commands from. */
const OTHER_CODE_PLACES = /(?:^|\/)\.(?:github\/workflows|husky)\//;

/**
 * Gives the test for whether a file can run code because of where it lies. A setting or a link can aim any text at such
 * a place, so the test applies whatever produced the text.
 */
export function createConsentGate(clients: readonly Client[], kinds: CapabilityKinds): (file: string) => boolean {
  const places = [
    matchCodePlaces(clients),
    ...Object.values(kinds).flatMap(({ codePlaces }) => codePlaces ?? []),
    OTHER_CODE_PLACES,
  ];
  return (file) => {
    const key = collisionKey(file);
    return places.some((place) => place.test(key));
  };
}
