namespace BattleSync;

/// <summary>A party on the campaign map.</summary>
/// <param name="Number">The mod's own, from 0 to 4,095. It may be used again for another party.</param>
/// <param name="Position">In the map's own units. It arrives to a 64th of one.</param>
/// <param name="Yaw">Where it faces, in radians.</param>
/// <param name="Flags">The mod's own.</param>
public record struct MapParty(int Number, Point3 Position, float Yaw = 0, byte Flags = 0);
