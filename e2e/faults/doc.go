// Package faults breaks a cluster of real processes while flows are in mid-flight, and checks what must hold all the same.
package faults
