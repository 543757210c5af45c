using System.IO;

namespace BattleSync.Tests;

/// <summary>Reads the golden vectors: a case to a line, its words apart by spaces, with bytes in hex and "-" for none.</summary>
internal static class Vectors
{
    public static List<string[]> Read(string name)
    {
        var cases = File.ReadLines(Path.Combine("docs", "vectors", name)).Where(line => line.Length > 0 && line[0] != '#').Select(line => line.Split(' ')).ToList();
        Check.That(cases.Count > 0, $"finding cases in {name}");
        return cases;
    }

    public static byte[] Bytes(string hex) => [.. Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16))];

    public static string Hex(IEnumerable<byte> bytes) => bytes.Any() ? BitConverter.ToString([.. bytes]).Replace("-", "").ToLowerInvariant() : "-";
}
