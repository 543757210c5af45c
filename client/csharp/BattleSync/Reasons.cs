namespace BattleSync;

// These never travel: the library finds them itself.
public static partial class Reasons
{
    /// <summary>The server could not be reached, at first or after a break.</summary>
    public const string NoAnswer = "no_answer";

    /// <summary>The server's key does not match the join string.</summary>
    public const string WrongServer = "wrong_server";

    /// <summary>The game closed the client, or left the scene.</summary>
    public const string Closed = "closed";

    /// <summary>The server no longer knows this player: it has restarted, or the grace period is over.</summary>
    public const string NewGame = "new_game";

    /// <summary>A pose has a number that is not finite, or is absurdly large.</summary>
    public const string BadPose = "bad_pose";

    /// <summary>The <see cref="LocalServer"/> could not be started.</summary>
    public const string ServerFailed = "server_failed";

    /// <summary>The library met a fault of its own, which is the inner exception.</summary>
    public const string InternalError = "internal_error";
}
