namespace BattleSync.Scenes;

/// <summary>Where the game has an agent in the scene. The deck is 0 for none, and null for an agent of the game's own.</summary>
internal readonly record struct ShownSpot(Point3 Position, ushort? DeckNumber);
