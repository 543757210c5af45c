namespace BattleSync.Stances;

/// <summary>An animation that has a number in this client's stream, and what the server is known to have of it.</summary>
internal sealed class NumberedAnimation(uint number)
{
    public uint Number { get; } = number;

    public Timing Timing { get; set; }

    /// <summary>Is null until a definition has been acknowledged on this connection.</summary>
    public Timing? Delivered { get; set; }

    /// <summary>The last frame that spelt it out.</summary>
    public long DefinedInFrame { get; set; } = -1;
}
