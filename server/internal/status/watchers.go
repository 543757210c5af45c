package status

import "github.com/battlesync/battlesync/server/internal/reach"

// ForWatchers returns what the holder of a link for watching may see. It names each key that it
// passes on, so that a new one is private until somebody adds it here.
func (s *Status) ForWatchers() *Status {
	shown := New()
	shown.WatchOnly, shown.Name, shown.Version, shown.Started = true, s.Name, s.Version, s.Started
	shown.Mode, shown.Recording, shown.TickRateHz = s.Mode, s.Recording, s.TickRateHz
	shown.Join, shown.Invitation = []string{}, reach.Invitation{Ways: []reach.Way{}, Advice: []string{}}
	for _, p := range s.Players {
		if p.Battle != 0 {
			shown.Players = append(shown.Players, Player{Client: p.Client, Name: p.Name, Tag: p.Tag, Connected: p.Connected, Battle: p.Battle, Side: p.Side})
		}
	}
	for _, scene := range s.Scenes {
		shown.Scenes = append(shown.Scenes, Scene{
			ID: scene.ID, Key: scene.Key, Location: scene.Location, Scene: scene.Scene, Place: scene.Place, Opened: scene.Opened,
			Players: scene.Players, Spectators: scene.Spectators, WaitingFor: scene.WaitingFor, Strength: scene.Strength,
		})
	}
	return shown
}
