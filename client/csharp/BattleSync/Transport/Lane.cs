namespace BattleSync.Transport;

/// <summary>A connection's ways to carry messages.</summary>
internal enum Lane
{
    /// <summary>Reliable and ordered, and goes before all else.</summary>
    Events,

    /// <summary>Reliable and ordered. It gets what the events and the state stream leave, and at least an eighth of what the events leave.</summary>
    Bulk,

    /// <summary>Messages that may be lost or reordered but never come twice. They take up to a quarter of the rate.</summary>
    Unreliable,
}
