using System.Text;

namespace BattleSync.Wire;

/// <summary>Text is UTF-8, with nothing that could drive a terminal or reorder the text around it.</summary>
internal static class TextRules
{
    private static readonly UTF8Encoding Strict = new(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true);

    /// <summary>Returns the position of the first character that may not travel, or -1.</summary>
    public static int IndexOfForbidden(string text, bool allowTabs)
    {
        for (int i = 0; i < text.Length; i++)
        {
            if (char.IsSurrogatePair(text, i))
            {
                i++;
            }
            else if (IsForbidden(text[i]) && !(allowTabs && text[i] == '\t'))
            {
                return i;
            }
        }
        return -1;
    }

    /// <summary>Returns null for bytes that are not such text.</summary>
    public static string? Decode(ArraySegment<byte> bytes, bool allowTabs)
    {
        try
        {
            string text = bytes.Count == 0 ? "" : Strict.GetString(bytes.Array!, bytes.Offset, bytes.Count);
            return IndexOfForbidden(text, allowTabs) < 0 ? text : null;
        }
        catch (DecoderFallbackException)
        {
            return null;
        }
    }

    private static bool IsForbidden(int code) => code
        is < 0x20 or (>= 0x7f and <= 0x9f) // controls
        or 0x2028 or 0x2029 // ends of a line and of a paragraph
        or 0x61c or 0x200e or 0x200f or (>= 0x202a and <= 0x202e) or (>= 0x2066 and <= 0x2069) // changes of direction
        or (>= 0xd800 and <= 0xdfff); // halves of a surrogate pair
}
