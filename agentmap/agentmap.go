// Package agentmap converts between a scene's agent IDs and each viewer's indices.
//
// A viewer sees its own first roster at 0..n-1 and everybody else's agents after
// that, in the order of admission. IDs are never reused and nothing is ever
// renumbered, so a packet in flight cannot reach the wrong agent, and the
// conversion needs no table.
package agentmap

// ID names an agent within a scene. It never leaves the server.
type ID uint32

// Index names an agent to one viewer.
type Index uint32

// Limit is the number of IDs that one scene can issue. Every ID and Index is below it.
const Limit = 1 << 30

// Issuer hands out a scene's IDs in order. The zero value is ready to use.
type Issuer struct {
	next ID
}

// Issued returns how many IDs have been handed out, which is also the next ID.
func (s *Issuer) Issued() ID { return s.next }

// Wave reserves count consecutive IDs. It fails when the scene has too few left.
func (s *Issuer) Wave(count int) (first ID, ok bool) {
	if count < 0 || count > int(Limit-s.next) {
		return 0, false
	}
	first = s.next
	s.next += ID(count)
	return first, true
}

// Enter reserves the IDs of a viewer's first roster and returns its numbering.
func (s *Issuer) Enter(count int) (View, bool) {
	first, ok := s.Wave(count)
	if !ok {
		return View{}, false
	}
	return View{first: first, count: ID(count)}, true
}

// View is one viewer's numbering. The zero value is that of a viewer who brought no agents.
type View struct {
	first, count ID
}

// ViewOf returns the numbering of a viewer whose first roster has count IDs from first on.
func ViewOf(first, count ID) View { return View{first, count} }

// Roster is the inverse of ViewOf.
func (v View) Roster() (first, count ID) { return v.first, v.count }

// Index returns the viewer's name for an agent.
func (v View) Index(id ID) Index {
	switch {
	case id < v.first:
		return Index(id + v.count)
	case id < v.first+v.count:
		return Index(id - v.first)
	default:
		return Index(id)
	}
}

// ID is the inverse of Index. An index that names no agent gives an ID that was never issued.
func (v View) ID(index Index) ID {
	switch position := ID(index); {
	case position < v.count:
		return position + v.first
	case position < v.first+v.count:
		return position - v.count
	default:
		return position
	}
}
