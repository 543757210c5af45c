using System.Text;
using BattleSync.Crypto;

namespace BattleSync;

/// <summary>
/// What makes a restarted game the same player: its secret, its last session, and its claims to lobbies.
/// It never changes; <see cref="BattleSyncClient.IdentityChanged"/> brings a newer one. Keep it private.
/// </summary>
public sealed class PlayerIdentity
{
    private const int MaxClaims = 256;

    /// <summary>Oldest first.</summary>
    private readonly (string Server, string Lobby, byte[] Claim)[] claims;
    private readonly (string Server, byte[] Token) session;

    private PlayerIdentity(string secret, (string, byte[]) session, (string, string, byte[])[] claims) =>
        (Secret, this.session, this.claims) = (secret, session, claims);

    private string Secret { get; }

    /// <summary>Makes a new player.</summary>
    public static PlayerIdentity Create() => new(ToHex(Entropy.Draw(16)), ("", []), []);

    /// <summary>Reads what <see cref="Export"/> returned. Lines that it does not know are passed over.</summary>
    /// <exception cref="FormatException">The text has no secret, or a damaged line.</exception>
    public static PlayerIdentity Import(string text)
    {
        string? secret = null;
        (string, byte[]) session = ("", []);
        var claims = new List<(string, string, byte[])>();
        string[] lines = (text ?? throw new ArgumentNullException(nameof(text))).TrimStart('\uFEFF').Replace("\r\n", "\n").Split('\n', '\r');
        for (int line = 1; line <= lines.Length; line++)
        {
            string content = WithPlainSpaces(lines[line - 1].Trim());
            string[] words = content.Split((char[]?)null, 4, StringSplitOptions.RemoveEmptyEntries);
            // A write that was cut short can leave NULs, which would pass for part of a secret or a lobby's code.
            bool isText = !content.Any(c => char.IsControl(c) && c != '\t');
            switch (words.FirstOrDefault()?.ToLowerInvariant(), words.Length)
            {
                case ("secret", > 1) when isText && secret is null:
                    secret = content.Substring(words[0].Length).Trim();
                    break;
                case ("session", 3) when FromHex(words[2]) is { } token:
                    session = (words[1].ToLowerInvariant(), token);
                    break;
                case ("claim", 3 or 4) when isText && FromHex(words[2]) is { } claim:
                    claims.Add((words[1].ToLowerInvariant(), Canonical(words.ElementAtOrDefault(3) ?? ""), claim));
                    break;
                case ("secret" or "session" or "claim", _):
                    throw new FormatException($"line {line} of the saved identity is damaged");
            }
        }
        return new PlayerIdentity(secret ?? throw new FormatException("the saved identity has no line with its secret"), session, [.. claims]);
    }

    /// <summary>Returns a few lines of text to save.</summary>
    public string Export()
    {
        var text = new StringBuilder($"# A battlesync player. Whoever has this can play as that player.\nsecret {Secret}\n");
        if (session.Token.Length > 0)
        {
            text.Append($"session {session.Server} {ToHex(session.Token)}\n");
        }
        foreach (var (server, lobby, claim) in claims)
        {
            text.Append($"claim {server} {ToHex(claim)} {lobby}".TrimEnd()).Append('\n');
        }
        return text.ToString();
    }

    /// <summary>Each server is shown another identity, so that none can pass for the player elsewhere.</summary>
    internal byte[] ShowTo(byte[] serverKey) => Hashes.Hmac(Encoding.UTF8.GetBytes(Secret), serverKey);

    internal byte[] SessionAt(string server) => session.Server == server ? session.Token : [];

    internal byte[] ClaimTo(string server, string lobby) => claims.LastOrDefault(c => c.Server == server && c.Lobby == Canonical(lobby)).Claim ?? [];

    internal PlayerIdentity WithSession(string server, byte[] token) => new(Secret, (server, token), claims);

    internal PlayerIdentity WithClaim(string server, string lobby, byte[] claim)
    {
        var others = claims.Where(c => c.Server != server || c.Lobby != Canonical(lobby)).ToList();
        if (claim.Length > 0)
        {
            others.Add((server, Canonical(lobby), claim));
        }
        return new PlayerIdentity(Secret, session, [.. others.Skip(others.Count - MaxClaims)]);
    }

    /// <summary>Undoes a copy through a web page. Beside a plain space, a no-break one may be part of a lobby's code, and stays.</summary>
    private static string WithPlainSpaces(string line) => line.IndexOf(' ') < 0 ? line.Replace('\u00A0', ' ') : line;

    private static string Canonical(string lobby) => lobby.Trim().ToLowerInvariant();

    private static string ToHex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

    private static byte[]? FromHex(string digits) =>
        digits.Length % 2 == 0 && digits.Length <= 2 * Wire.Limits.MaxTokenBytes && digits.All(Uri.IsHexDigit)
            ? [.. Enumerable.Range(0, digits.Length / 2).Select(i => Convert.ToByte(digits.Substring(2 * i, 2), 16))]
            : null;
}
