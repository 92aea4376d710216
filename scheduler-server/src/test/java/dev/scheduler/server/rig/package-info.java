/** What the integration tests share: a real instance, and the plain clients that drive it. */
package dev.scheduler.server.rig;
