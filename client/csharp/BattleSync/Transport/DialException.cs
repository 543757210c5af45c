namespace BattleSync.Transport;

/// <summary>No connection was made. The message is fit to show to a player.</summary>
internal sealed class DialException(Ending ending, string message, byte[]? goodbyeReason = null) : Exception(message)
{
    public Ending Ending { get; } = ending;

    /// <summary>What the server said, if it turned the hello down. Otherwise it is empty.</summary>
    public byte[] GoodbyeReason { get; } = goodbyeReason ?? [];
}
