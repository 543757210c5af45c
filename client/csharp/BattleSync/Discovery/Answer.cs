namespace BattleSync.Discovery;

/// <summary>What a server says of itself. The instance tells apart servers that were started from copies of one key.</summary>
internal sealed record Answer(
    ulong Token, ulong Instance, string Fingerprint, int GamePort, int Players, int MaxPlayers,
    uint OldestVersion, uint NewestVersion, bool NeedsPassword, string Name, string Release)
{
    public bool IsOfSameServer(Answer other) => Instance == other.Instance && Fingerprint == other.Fingerprint && GamePort == other.GamePort;
}
