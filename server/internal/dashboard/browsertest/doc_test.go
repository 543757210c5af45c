// Package browsertest drives the dashboard in Chromium, against a real server and real clients on loopback.
package browsertest
