namespace BattleSync.Transport;

/// <summary>A connection's ways to carry messages.</summary>
internal enum Lane
{
    /// <summary>Reliable and ordered, and goes before all else.</summary>
    Events,

    /// <summary>Reliable and ordered. It gets what the events and the feed leave, and at least a quarter of the rate.</summary>
    Bulk,

    /// <summary>Notes, which may be lost or reordered but never come twice. They take up to a quarter of the rate.</summary>
    Unreliable,
}
