import './button.css';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  /** Filled, ghost, red, or bare until it is pointed at. */
  look?: 'primary' | 'secondary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** Ignores presses but, unlike `disabled`, keeps the focus. */
  busy?: boolean;
}

export function Button({
  look = 'secondary',
  icon: Icon,
  busy,
  className = '',
  children,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${className}`}
      data-look={look}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className = '',
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button look="quiet" className={`icon-button ${className}`} aria-label={label} title={label} {...rest} />;
}
