package client

// Stage returns the battle's phase, host and leaders.
func (b *Battle) Stage() Stage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stage
}

// IsHost reports whether this client is the scene's host, who writes the battle data and gets the messages to the host.
func (b *Battle) IsHost() bool { return b.Stage().Host == b.self }

// Members lists who is in the scene, spectators included, by ID.
func (b *Battle) Members() []Member {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sortedValues(b.members)
}

func (b *Battle) onStage(stage Stage) {
	b.dropUnconfirmedMembers() // the first Stage on a link ends the list of members
	if stage == b.stage {
		return
	}
	if b.stage.Alone && !stage.Alone && b.live { // in a break, somebody else may have moved its agents
		b.sampleAtRest()
	}
	if stage.Alone != b.stage.Alone || stage.Phase != b.stage.Phase {
		b.excuseStall()
	}
	b.stage = stage
	b.queue.push(StageChanged{stage})
}

// Parties lists the parties that are in the battle, by ID.
func (b *Battle) Parties() []Party {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sortedValues(b.parties)
}
