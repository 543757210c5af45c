namespace BattleSync;

/// <summary>A concluded trade.</summary>
public sealed class Trade
{
    private readonly Wire.Receipt wire;

    internal Trade(Wire.Receipt wire) => this.wire = wire;

    /// <summary>Is the same for both sides, and for nothing else. Save it with the goods: a game that is killed after that, and before it has saved its identity, gets the trade again.</summary>
    public long Serial => wire.Serial;

    /// <summary>The invite code of the campaign that it belongs to.</summary>
    public string Lobby => wire.Lobby;

    /// <summary>The other's <see cref="Player.PlayerId"/>.</summary>
    public string With => wire.With;

    /// <summary>The goods that this player gave.</summary>
    public byte[] Gave => wire.Gave;

    /// <summary>The goods that it got.</summary>
    public byte[] Got => wire.Got;
}

/// <summary>Something on the campaign map that the first to claim gets.</summary>
public sealed class Loot
{
    internal Loot(Wire.Loot wire) => (Id, By, Item, Data) = (new DropId(wire.Id), new ClientId(wire.By), wire.Item, wire.Data);

    /// <summary>What to claim it by.</summary>
    public DropId Id { get; }

    /// <summary>Who dropped it.</summary>
    public ClientId By { get; }

    /// <summary>The item's ID in the game.</summary>
    public string Item { get; }

    /// <summary>The mod's own bytes.</summary>
    public byte[] Data { get; }
}

/// <summary>Loot for which this player's claim came first.</summary>
public sealed class Prize
{
    internal Prize(Wire.Receipt wire, Wire.Loot loot) => (Serial, Lobby, Loot) = (wire.Serial, wire.Lobby, new Loot(loot));

    /// <summary>Is as for a <see cref="Trade"/>.</summary>
    public long Serial { get; }

    /// <summary>The invite code of the campaign that it belongs to.</summary>
    public string Lobby { get; }

    /// <summary>What was won.</summary>
    public Loot Loot { get; }
}

/// <summary>One player has honoured another.</summary>
public sealed class Award
{
    internal Award(Wire.Award wire) => (From, To, Name, Note) = (new ClientId(wire.From), new ClientId(wire.To), wire.Name, wire.Note);

    /// <summary>Who gave it.</summary>
    public ClientId From { get; }

    /// <summary>Who got it.</summary>
    public ClientId To { get; }

    /// <summary>What it is called.</summary>
    public string Name { get; }

    /// <summary>What it is for.</summary>
    public string Note { get; }
}

/// <summary>The result of a battle whose end the player did not hear.</summary>
public sealed class MissedResult
{
    internal MissedResult(string lobby, BattleResult result) => (Lobby, Result) = (lobby, result);

    /// <summary>The invite code of the campaign that it belongs to.</summary>
    public string Lobby { get; }

    /// <summary>The result.</summary>
    public BattleResult Result { get; }
}
