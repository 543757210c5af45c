// Package netcode carries opaque bytes over one UDP socket: two reliable ordered
// streams on KCP and an unreliable state stream beside them, all sealed, paced and acknowledged.
//
// An Endpoint reads the socket and queues each datagram at its Conn. A Conn has
// no goroutine: its owner calls Receive, NextMessage and Flush.
package netcode
