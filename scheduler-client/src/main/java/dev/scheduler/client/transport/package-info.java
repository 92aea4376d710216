/**
 * HTTP calls to the service, with failover between its instances. The SDK and the command line
 * share this package. It is no part of the SDK's API and may change in any release.
 */
@NullMarked
package dev.scheduler.client.transport;

import org.jspecify.annotations.NullMarked;
