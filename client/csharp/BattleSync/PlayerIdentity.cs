using System.Globalization;
using System.IO;
using System.Text;
using BattleSync.Crypto;

namespace BattleSync;

/// <summary>
/// What makes a restarted game the same player: its secret, its last session, its claims to lobbies, and the trades and loot that it has had.
/// It never changes; <see cref="BattleSyncClient.IdentityChanged"/> brings a newer one. Keep it private.
/// </summary>
public sealed class PlayerIdentity
{
    /// <summary>Both are far more than a player needs.</summary>
    private const int MaxClaims = 256, MaxDelivered = 512;

    private const int SecretBytes = 16;
    private const string DraftSuffix = ".partial";

    // The lists are oldest first.
    private readonly (string Server, string Lobby, byte[] Claim)[] claims;
    private readonly (string Server, long Serial)[] delivered;
    private readonly (string Server, byte[] Token) session;

    private PlayerIdentity(string secret, (string, byte[]) session, (string, string, byte[])[] claims, (string, long)[] delivered) =>
        (Secret, this.session, this.claims, this.delivered) = (secret, session, claims, delivered);

    private string Secret { get; }

    /// <summary>Makes a new player.</summary>
    public static PlayerIdentity Create() => new(ToHex(Entropy.Draw(SecretBytes)), ("", []), [], []);

    /// <summary>Reads the file that <see cref="Save"/> wrote. Where there is none, it makes a new player.</summary>
    /// <exception cref="FormatException">The file is empty, cut short or damaged.</exception>
    /// <exception cref="IOException">It cannot be read.</exception>
    public static PlayerIdentity Load(string path)
    {
        try
        {
            return Import(File.ReadAllText(path));
        }
        catch (IOException missing) when (missing is FileNotFoundException or DirectoryNotFoundException)
        {
            return LoadDraft(path + DraftSuffix) ?? Create();
        }
    }

    /// <summary>Reads what <see cref="Export"/> returned. Lines that it does not know are passed over.</summary>
    /// <exception cref="FormatException">The text has no secret, is cut short, or has a damaged line.</exception>
    public static PlayerIdentity Import(string text)
    {
        string? secret = null;
        (string, byte[]) session = ("", []);
        var claims = new List<(string, string, byte[])>();
        var delivered = new List<(string, long)>();
        bool isCutShort = false;
        string[] lines = (text ?? throw new ArgumentNullException(nameof(text))).TrimStart('\uFEFF').Replace("\r\n", "\n").Split('\n', '\r');
        for (int line = 1; line <= lines.Length; line++)
        {
            string content = WithPlainSpaces(lines[line - 1].Trim());
            string[] words = content.Split((char[]?)null, 4, StringSplitOptions.RemoveEmptyEntries);
            // A write that was cut short can leave NULs, which would pass for part of a secret or a lobby's code.
            bool isText = !content.Any(c => char.IsControl(c) && c != '\t');
            switch (words.FirstOrDefault()?.ToLowerInvariant(), words.Length)
            {
                case ("begin" or "end", 1):
                    isCutShort = words[0].Length == "begin".Length;
                    break;
                case ("secret", > 1) when isText && secret is null:
                    secret = content.Substring(words[0].Length).Trim();
                    // Version 1 wrote no begin and end, but it wrote a heading and ended each line.
                    isCutShort |= line > 1 && line == lines.Length && secret.Length < 2 * SecretBytes;
                    break;
                case ("session", 3) when FromHex(words[2]) is { } token:
                    session = (words[1].ToLowerInvariant(), token);
                    break;
                case ("claim", 3 or 4) when isText && FromHex(words[2]) is { } claim:
                    claims.Add((words[1].ToLowerInvariant(), Canonical(words.ElementAtOrDefault(3) ?? ""), claim));
                    break;
                case ("delivered", 3) when long.TryParse(words[2], NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long serial):
                    delivered.Add((words[1].ToLowerInvariant(), serial));
                    break;
                case ("secret" or "session" or "claim" or "delivered", _):
                    throw new FormatException($"line {line} of the saved identity is damaged");
            }
        }
        return isCutShort
            ? throw new FormatException("the saved identity is damaged: it is cut short")
            : new PlayerIdentity(secret ?? throw new FormatException("the saved identity is damaged: it has no line with its secret"), session, [.. claims], [.. delivered]);
    }

    /// <summary>Returns a few lines of text to save.</summary>
    public string Export()
    {
        var text = new StringBuilder($"# A battlesync player. Whoever has this can play as that player.\nbegin\nsecret {Secret}\n");
        if (session.Token.Length > 0)
        {
            text.Append($"session {session.Server} {ToHex(session.Token)}\n");
        }
        foreach (var (server, lobby, claim) in claims)
        {
            text.Append($"claim {server} {ToHex(claim)} {lobby}".TrimEnd()).Append('\n');
        }
        foreach (var (server, serial) in delivered)
        {
            text.Append($"delivered {server} {serial.ToString(CultureInfo.InvariantCulture)}\n");
        }
        return text.Append("end\n").ToString();
    }

    /// <summary>Replaces a file in one step, so that a crash leaves the old identity or the new. It waits for the disk.</summary>
    /// <exception cref="IOException">It cannot be written.</exception>
    public void Save(string path)
    {
        path = Path.GetFullPath(path);
        Directory.CreateDirectory(Path.GetDirectoryName(path));
        string draft = path + DraftSuffix;
        using (var file = new FileStream(draft, FileMode.Create, FileAccess.Write))
        {
            byte[] text = Encoding.UTF8.GetBytes(Export());
            file.Write(text, 0, text.Length);
            file.Flush(flushToDisk: true);
        }
        if (File.Exists(path))
        {
            File.Replace(draft, path, destinationBackupFileName: null);
        }
        else
        {
            File.Move(draft, path);
        }
    }

    /// <summary>Each server is shown another identity, so that none can pass for the player elsewhere.</summary>
    internal byte[] ShowTo(byte[] serverKey) => Hashes.Hmac(Encoding.UTF8.GetBytes(Secret), serverKey);

    internal byte[] SessionAt(string server) => session.Server == server ? session.Token : [];

    internal byte[] ClaimTo(string server, string lobby) => claims.LastOrDefault(c => c.Server == server && c.Lobby == Canonical(lobby)).Claim ?? [];

    internal PlayerIdentity WithSession(string server, byte[] token) => new(Secret, (server, token), claims, delivered);

    internal bool HasHad(string server, long serial) => delivered.Contains((server, serial));

    internal PlayerIdentity WithDelivery(string server, long serial) =>
        new(Secret, session, claims, [.. delivered.Skip(delivered.Length + 1 - MaxDelivered), (server, serial)]);

    internal PlayerIdentity WithClaim(string server, string lobby, byte[] claim)
    {
        var others = claims.Where(c => c.Server != server || c.Lobby != Canonical(lobby)).ToList();
        if (claim.Length > 0)
        {
            others.Add((server, Canonical(lobby), claim));
        }
        return new PlayerIdentity(Secret, session, [.. others.Skip(others.Count - MaxClaims)], delivered);
    }

    /// <summary>Windows can fail to replace a file after it has removed the old one. A draft that is cut short is that of a first save.</summary>
    private static PlayerIdentity? LoadDraft(string path)
    {
        try
        {
            return File.Exists(path) ? Import(File.ReadAllText(path)) : null;
        }
        catch (FormatException)
        {
            return null;
        }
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
