namespace BattleSync;

/// <summary>A refusal, or the reason why a connection ended. Its message is fit to show a player.</summary>
public sealed class BattleSyncException : Exception
{
    internal BattleSyncException(string reason, string message, Exception? cause = null)
        : base(message.Length > 0 ? message : reason, cause) => Reason = reason;

    /// <summary>One of the <see cref="Reasons"/>, or a code from a later server.</summary>
    public string Reason { get; }

    internal static BattleSyncException Closed() => new(Reasons.Closed, "the connection was closed at this end");

    internal static BattleSyncException Interrupted() => new(Reasons.Interrupted, "there is no link to the server just now");

    internal static BattleSyncException Senseless() => new(Reasons.Malformed, "the server's answer makes no sense");
}
