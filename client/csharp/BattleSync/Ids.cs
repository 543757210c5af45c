namespace BattleSync;

/// <summary>Names a player for one session on one server. The default is nobody.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct ClientId(uint Value)
{
    /// <summary>Returns the number.</summary>
    public override string ToString() => $"{Value}";
}

/// <summary>Names a battle, or the scene of a place, on one server. The default is none.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct BattleId(uint Value)
{
    /// <summary>Returns the number.</summary>
    public override string ToString() => $"{Value}";
}

/// <summary>Names an encounter or a dialog. The default is none.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct EncounterId(uint Value);

/// <summary>Names one set of <see cref="Terms"/>.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct OfferId(uint Value);

/// <summary>Names loot in a lobby, or a drop in a scene.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct DropId(uint Value);

/// <summary>Names a party within a battle. In a request, the default is the player's own.</summary>
/// <param name="Value">The server's number.</param>
public readonly record struct PartyId(ushort Value);

/// <summary>Names a gate, a ladder, a siege engine, a ship or the like. The default is none.</summary>
/// <param name="Value">The mod's own number, which must be the same on every player's PC.</param>
public readonly record struct ObjectId(uint Value);

/// <summary>Names a hit that this client claimed. Its verdict bears the same.</summary>
/// <param name="Value">The library's number.</param>
public readonly record struct ClaimId(uint Value);
