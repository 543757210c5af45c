namespace BattleSync.Transport;

/// <summary>Why a connection has ended, or was never made.</summary>
internal enum Ending
{
    /// <summary>It lives, or is still closing.</summary>
    None,

    /// <summary>The server went silent, or never answered.</summary>
    Timeout,

    /// <summary>The server no longer knows it, as after a restart.</summary>
    Reset,

    /// <summary>This end closed it.</summary>
    Closed,

    /// <summary>The server does not keep up with its messages.</summary>
    Backlog,

    /// <summary>The server sent an oversized or misframed message, or an unusable key.</summary>
    Protocol,

    /// <summary>The server closed it on purpose.</summary>
    Goodbye,

    /// <summary>The server's key does not match the fingerprint.</summary>
    WrongServer,

    /// <summary>The two ends share no transport version.</summary>
    WrongVersion,
}
