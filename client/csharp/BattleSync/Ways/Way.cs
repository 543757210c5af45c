namespace BattleSync;

/// <summary>How datagrams travel to the server.</summary>
public enum Way
{
    /// <summary>No way answers just now.</summary>
    None,

    /// <summary>To an address in the join string.</summary>
    Direct,

    /// <summary>As short as Direct. The relay has only introduced the two ends.</summary>
    Punched,

    /// <summary>Through the relay.</summary>
    Relayed,

    /// <summary>Through the mod's <see cref="GuestTunnel"/>.</summary>
    Tunnelled,
}
